from dataclasses import asdict

from charset_normalizer import from_bytes
from django.http import HttpRequest, JsonResponse

from characters.core.frontmatter.document import MAX_CHARS
from characters.core.memory_blocks import read_memory_blocks
from rpstudio.studio.forms import placed


def read_files(request: HttpRequest) -> JsonResponse:
    """Markdown files as rows for the form. Nothing is saved."""
    files = [
        (str(file.name), str(from_bytes(file.read(4 * MAX_CHARS + 4)).best() or ""))
        for file in request.FILES.getlist("files")
    ]
    blocks, problems = read_memory_blocks(files, request.POST.getlist("taken"))
    errors = [f"{problem.path}: {placed(problem)}" for problem in problems]
    return JsonResponse({"rows": list(map(asdict, blocks)), "errors": errors})
