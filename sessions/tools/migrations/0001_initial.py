import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import rpstudio.llm.models.providers
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('characters', '0001_initial'),
        ('rp_sessions', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Errand',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.TextField()),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('lease_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('call', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.entry')),
                ('person', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.member')),
            ],
        ),
        migrations.CreateModel(
            name='ToolServer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='Its tools are named after it, like weather_forecast.', max_length=20, unique=True, validators=[django.core.validators.RegexValidator('^[a-z][a-z0-9]*\\Z', 'Use lower-case letters and digits.')], verbose_name='name')),
                ('address', models.CharField(max_length=300, validators=[rpstudio.llm.models.providers.validate_address], verbose_name='address')),
                ('sealed_token', models.TextField(blank=True, editable=False)),
                ('enabled', models.BooleanField(default=True, verbose_name='enabled')),
                ('for_everyone', models.BooleanField(default=False, help_text='Otherwise only staff, and the groups below.', verbose_name='everyone may use it')),
                ('tools', models.JSONField(default=list, editable=False)),
                ('problem', models.TextField(blank=True, editable=False, verbose_name='problem')),
                ('groups', models.ManyToManyField(blank=True, related_name='+', to='auth.group', verbose_name='groups that may use it')),
                ('personas', models.ManyToManyField(blank=True, help_text='Leave it empty to offer the tools to every persona.', related_name='+', to='characters.persona', verbose_name='only these personas')),
            ],
            options={
                'verbose_name': 'tool server',
                'verbose_name_plural': 'tool servers',
                'ordering': ['name'],
            },
        ),
    ]
