import os
import socket

import click
import psutil

from rpstudio.cli._site import bring_up_to_date, listen, listening, open_site, site_command

EVERY_ADDRESS = ("0.0.0.0", "::")


@site_command
@listening
def serve(host: str, port: int) -> None:
    """Migrate, then run the whole site in one process."""
    os.environ["RPSTUDIO_HOSTS"] = " ".join([os.environ.get("RPSTUDIO_HOSTS", ""), *_names(host)])
    open_site()
    bring_up_to_date()
    from django.conf import settings

    from rpstudio.accounts.ownership import owner_link
    from rpstudio.llm.local.supervisor import warm_up
    from rpstudio.operations import watchdog

    warm_up()
    watchdog.start(watch_beat=True)
    link = owner_link()

    def ready(port: int) -> None:
        from rpstudio import server

        server.start_worker()
        server.start_beat()
        shown = "127.0.0.1" if host in EVERY_ADDRESS else _in_url(host)
        address = settings.PUBLIC_URL or f"http://{shown}:{port}"
        click.echo(f"RP Studio is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if host in EVERY_ADDRESS and not settings.PUBLIC_URL:
            for each in _network_addresses():
                click.echo(f"Other devices on your network find it at http://{each}:{port}/")
        if link:
            click.echo(f"Open this link to become its owner. It works once:\n\n  {address}{link}\n")

    listen(host, port, ready)


def _names(host: str) -> list[str]:
    """What a browser may call a server that listens there."""
    if host not in EVERY_ADDRESS:
        return [_in_url(host)]
    return [*_network_addresses(), socket.gethostname(), f"{socket.gethostname()}.local"]


def _network_addresses() -> list[str]:
    interfaces = psutil.net_if_addrs().values()
    addresses = (a.address for each in interfaces for a in each if a.family == socket.AF_INET)
    return [address for address in addresses if not address.startswith("127.")]


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
