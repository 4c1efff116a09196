import click

from rpstudio.cli._site import open_site, site_command


@site_command
@click.argument("username", metavar="USER")
@click.option("--staff", is_flag=True, help="Make the user staff, with no personal limits.")
def token(username: str, staff: bool) -> None:
    """Create the user if needed, and print a new API token."""
    open_site()
    from django.core.exceptions import ValidationError
    from django.core.management import call_command

    from rpstudio.accounts.models import ApiToken, User

    call_command("migrate", verbosity=0)
    user = User.objects.filter(username=username).first()
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
    if staff:
        user.is_staff, user.keeps_limits = True, False
    try:
        user.full_clean()
    except ValidationError as invalid:
        raise click.BadParameter(" ".join(invalid.messages), param_hint="USER") from None
    user.save()
    click.echo(ApiToken.objects.issue(user, "command line"))
