"""The admin theme ships no Chinese. Naming its words here puts them in our catalogue."""

from django.utils.translation import gettext_noop

WORDS = [
    gettext_noop("Add row"),
    gettext_noop("Type to search"),
    gettext_noop("Run"),
    gettext_noop("Expand row"),
    gettext_noop("Filters"),
    gettext_noop("No results matching your query"),
    gettext_noop("Image preview"),
    gettext_noop("Click to download"),
    gettext_noop("Light"),
    gettext_noop("Dark"),
    gettext_noop("System"),
    gettext_noop("Return to site"),
    gettext_noop("True"),
    gettext_noop("False"),
    gettext_noop("No results found"),
    gettext_noop("Reset filters"),
    gettext_noop("Submit"),
    gettext_noop("Apply Filters"),
    gettext_noop("More actions"),
    gettext_noop("This item will be deleted."),
    gettext_noop("Click to cancel"),
    gettext_noop("No data"),
    gettext_noop("Select all rows"),
    gettext_noop("Select record"),
    gettext_noop("Choose file to upload"),
    gettext_noop("Toggle password visibility"),
]
