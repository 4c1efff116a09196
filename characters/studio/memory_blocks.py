from dataclasses import asdict

from django.http import HttpRequest, JsonResponse

from characters.core.frontmatter.document import MAX_CHARS
from characters.core.memory_blocks import read_memory_blocks
from rpstudio.decoding import decoded
from rpstudio.studio.forms import placed


def read_files(request: HttpRequest) -> JsonResponse:
    """Markdown files as rows for the form. Nothing is saved."""
    sent = request.FILES.getlist("files")
    texts = ((str(file.name), decoded(file.read(4 * MAX_CHARS + 4))) for file in sent)
    files = [(name, found.text if found else "") for name, found in texts]
    blocks, problems = read_memory_blocks(files, request.POST.getlist("taken"))
    errors = [f"{problem.path}: {placed(problem)}" for problem in problems]
    return JsonResponse({"rows": list(map(asdict, blocks)), "errors": errors})
