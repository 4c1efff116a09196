import click

from rpstudio.cli._site import join_hosted_site, listen, listening, site_command


@site_command
@listening
def web(host: str, port: int) -> None:
    """Serve a hosted site's pages and sockets, and run its turns. Start one for each core."""
    join_hosted_site(watch_beat=True)
    listen(host, port, lambda port: click.echo(f"Listening on {host}, port {port}."))
