#!/usr/bin/env python
"""Django's own commands, for working on RP Studio. To run the site, use `scripts/serve`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rpstudio.settings")
    execute_from_command_line(sys.argv)
