import click

from rpstudio.operations.processes import prepare


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def web(host: str, port: int) -> None:
    """Serve a hosted site's pages and sockets, and run its turns. Start one for each core."""
    prepare(watch_beat=True)

    from rpstudio import server

    try:
        server.run_web(host, port, lambda port: click.echo(f"Listening on {host}, port {port}."))
    except OSError as error:
        message = f"Cannot listen on {host}, port {port}: {error.strerror}."
        raise click.ClickException(message) from None
