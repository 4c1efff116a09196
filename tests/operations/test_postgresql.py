import pytest
from django.db import connection

from rpstudio.accounts.models import User

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="PostgreSQL's own limit")


def test_a_query_may_name_more_values_than_the_protocol_carries(db):
    awkward = User.objects.create(username="o'brien%s")
    names = [*map(str, range(70_000)), awkward.username]
    assert list(User.objects.filter(username__in=names)) == [awkward]
