import click

from rpstudio.cli._site import bring_up_to_date, open_site, site_command


@site_command
def migrate() -> None:
    """Bring a hosted site's database up to date, before its processes start."""
    open_site()
    bring_up_to_date()
    from django.conf import settings

    from rpstudio.accounts.ownership import owner_link

    click.echo("The database is up to date.")
    if link := owner_link():
        click.echo(f"Open this link to become the site's owner:\n\n  {settings.PUBLIC_URL}{link}\n")
