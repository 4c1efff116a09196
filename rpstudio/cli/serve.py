import os
import socket
from pathlib import Path

import click
import django
import psutil
from django.core.management import call_command

EVERY_ADDRESS = ("0.0.0.0", "::")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the database, the secret key and uploads are kept.",
)
def serve(host: str, port: int, data_dir: Path | None) -> None:
    """Migrate, then run the whole site in one process."""
    if data_dir:
        os.environ["RPSTUDIO_DATA_DIR"] = str(data_dir)
    os.environ["RPSTUDIO_HOSTS"] = " ".join([os.environ.get("RPSTUDIO_HOSTS", ""), *_names(host)])
    django.setup()
    call_command("migrate", verbosity=0)

    from django.conf import settings

    from characters.starters import install_starters
    from rpstudio import server
    from rpstudio.accounts.ownership import owner_link
    from rpstudio.llm.local.supervisor import warm_up
    from rpstudio.operations import watchdog

    install_starters()
    warm_up()
    watchdog.start(watch_beat=True)
    link = owner_link()

    def ready(port: int) -> None:
        server.start_worker()
        server.start_beat()
        shown = "127.0.0.1" if host in EVERY_ADDRESS else _in_url(host)
        address = settings.PUBLIC_URL or f"http://{shown}:{port}"
        click.echo(f"RP Studio is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if link:
            click.echo(f"Open this link to become its owner. It works once:\n\n  {address}{link}\n")

    try:
        server.run_web(host, port, ready)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def _names(host: str) -> list[str]:
    """What a browser may call a server that listens there."""
    if host not in EVERY_ADDRESS:
        return [_in_url(host)]
    interfaces = psutil.net_if_addrs().values()
    addresses = [a.address for each in interfaces for a in each if a.family == socket.AF_INET]
    return [*addresses, socket.gethostname(), f"{socket.gethostname()}.local"]


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
