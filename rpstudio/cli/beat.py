from rpstudio.cli._site import join_hosted_site, site_command


@site_command
def beat() -> None:
    """Send a hosted site's scheduled work to its workers. One is enough; a second does no harm."""
    join_hosted_site()
    from rpstudio.celery import app

    app.start(["--quiet", "beat", "--max-interval=5"])
