import django.db.models.deletion
import sessions.rooms.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('rp_sessions', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='RoomLink',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='link', serialize=False, to='rp_sessions.session')),
                ('secret', models.CharField(default=sessions.rooms.models.new_secret, max_length=40, unique=True)),
            ],
        ),
    ]
