import django.contrib.auth.models
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('characters', '0001_initial'),
        ('rp_sessions', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AuditRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='when')),
                ('moderator', models.CharField(max_length=150, verbose_name='moderator')),
                ('action', models.CharField(choices=[('muted', 'Muted'), ('extended', 'Extended a mute'), ('lifted', 'Lifted a mute'), ('suspended', 'Suspended an account'), ('reinstated', 'Reinstated an account'), ('read', 'Opened a chat'), ('removed', 'Removed a message'), ('took-down', 'Took down'), ('reviewed', 'Reviewed for the gallery'), ('dismissed', 'Dismissed a report')], max_length=12, verbose_name='action')),
                ('subject', models.TextField(verbose_name='about')),
                ('chat', models.TextField(blank=True, verbose_name='chat')),
                ('until', models.DateTimeField(null=True, verbose_name='until')),
            ],
            options={
                'verbose_name': 'audit record',
                'verbose_name_plural': 'audit log',
                'default_permissions': ('view',),
            },
        ),
        migrations.CreateModel(
            name='ModeratedAccount',
            fields=[
            ],
            options={
                'verbose_name': 'account',
                'verbose_name_plural': 'accounts',
                'proxy': True,
                'default_permissions': ('view', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('accounts.user',),
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='ModeratedMember',
            fields=[
            ],
            options={
                'verbose_name': 'person in a room',
                'verbose_name_plural': 'people in rooms',
                'proxy': True,
                'default_permissions': ('view', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('rp_sessions.member',),
        ),
        migrations.CreateModel(
            name='ModeratedMessage',
            fields=[
            ],
            options={
                'verbose_name': 'message',
                'verbose_name_plural': 'messages',
                'proxy': True,
                'default_permissions': ('view', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('rp_sessions.entry',),
        ),
        migrations.CreateModel(
            name='ModeratedMute',
            fields=[
            ],
            options={
                'verbose_name': 'mute',
                'verbose_name_plural': 'mutes',
                'proxy': True,
                'default_permissions': ('view', 'add', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('rp_sessions.mute',),
        ),
        migrations.CreateModel(
            name='ModeratedSeat',
            fields=[
            ],
            options={
                'verbose_name': 'character in a chat',
                'verbose_name_plural': 'characters in chats',
                'proxy': True,
                'default_permissions': ('view', 'change'),
                'indexes': [],
                'constraints': [],
            },
            bases=('rp_sessions.seat',),
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('message', 'Message'), ('persona', 'Persona'), ('group', 'Group'), ('person', 'Person')], max_length=10, verbose_name='kind')),
                ('reason', models.CharField(choices=[('abuse', 'Harassment, threats or hate'), ('minors', 'Sexual content that involves minors'), ('unrated', 'Mature content that is not marked as such'), ('privacy', "Somebody's private details or likeness"), ('copied', "Somebody else's work"), ('spam', 'Spam or a scam'), ('other', 'Something else')], max_length=10, verbose_name='what is wrong')),
                ('note', models.TextField(blank=True, max_length=2000, verbose_name='anything to add')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='reported')),
                ('subject', models.CharField(max_length=200, verbose_name='about')),
                ('snapshot', models.TextField(verbose_name='as it was')),
                ('context', models.TextField(blank=True, verbose_name='what came before')),
                ('pictures', models.JSONField(default=list)),
                ('seq', models.PositiveIntegerField(null=True)),
                ('status', models.CharField(choices=[('open', 'Waiting'), ('dismissed', 'Dismissed'), ('upheld', 'Acted on')], db_index=True, default='open', max_length=10, verbose_name='status')),
                ('accused', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='account')),
                ('closed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='decided by')),
                ('group', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='characters.chatgroup')),
                ('persona', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='characters.persona')),
                ('reporter', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='reported by')),
                ('session', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='rp_sessions.session', verbose_name='chat')),
            ],
            options={
                'verbose_name': 'report',
                'verbose_name_plural': 'reports',
                'default_permissions': ('view', 'change'),
            },
        ),
    ]
