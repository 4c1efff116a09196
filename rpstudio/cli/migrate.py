import click
import django
from django.conf import settings
from django.core.management import call_command


@click.command()
def migrate() -> None:
    """Bring a hosted site's database up to date, before its processes start."""
    django.setup()
    call_command("migrate", verbosity=0)

    from characters.starters import install_starters
    from rpstudio.accounts.ownership import owner_link

    install_starters()
    click.echo("The database is up to date.")
    if link := owner_link():
        click.echo(f"Open this link to become the site's owner:\n\n  {settings.PUBLIC_URL}{link}\n")
