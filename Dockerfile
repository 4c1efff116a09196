FROM python:3.11-slim

WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY rpstudio rpstudio
COPY characters characters
COPY chatsettings chatsettings
COPY sessions sessions
COPY templates templates
COPY static static
RUN pip install --no-cache-dir --constraint constraints.txt .

RUN useradd --create-home rpstudio && install --directory --owner rpstudio --mode 700 /data
USER rpstudio
WORKDIR /data
ENV RPSTUDIO_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000

CMD ["rpstudio", "serve", "--host", "0.0.0.0", "--port", "8000"]
