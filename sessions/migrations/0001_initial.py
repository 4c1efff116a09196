import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('characters', '0001_initial'),
        ('chatsettings', '0001_initial'),
        ('llm', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('speaker_mode', models.CharField(blank=True, choices=[('director', 'A director picks who speaks'), ('free', 'Each character decides'), ('manual', 'People pick who speaks')], max_length=10, verbose_name='who speaks')),
                ('is_room', models.BooleanField(default=False)),
                ('scene', models.JSONField(blank=True, default=dict)),
                ('model', models.CharField(blank=True, max_length=200, verbose_name='model')),
                ('note', models.TextField(blank=True, help_text='A standing instruction for this chat. It is not shown as a message.', max_length=10000, verbose_name="author's note")),
                ('seed', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('last_seq', models.PositiveIntegerField(default=0)),
                ('state', models.JSONField(default=dict)),
                ('kept_rules', models.JSONField(default=list, editable=False)),
                ('failure', models.JSONField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='started')),
                ('last_message_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='last message')),
                ('last_message_seq', models.PositiveIntegerField(default=0)),
                ('last_opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('group', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='sessions', to='characters.chatgroup')),
                ('host', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='host')),
                ('profile', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='llm.samplingprofile', verbose_name='reply profile')),
            ],
            options={
                'verbose_name': 'chat',
                'verbose_name_plural': 'chats',
            },
        ),
        migrations.CreateModel(
            name='Seat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('has_left', models.BooleanField(default=False)),
                ('speaking', models.JSONField(default=dict)),
                ('decisions', models.JSONField(default=list)),
                ('check_at', models.DateTimeField(null=True)),
                ('persona', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='seats', to='characters.persona')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='rp_sessions.session')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='PersonalMount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('setting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='chatsettings.chatsetting', verbose_name='chat setting')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('session', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mounts', to='rp_sessions.session')),
            ],
            options={
                'ordering': ['position', 'pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Mute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cause', models.CharField(choices=[('phrase', 'A mute phrase'), ('member', 'A member'), ('staff', 'Staff')], max_length=10, verbose_name='cause')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='since')),
                ('until', models.DateTimeField(db_index=True, verbose_name='until')),
                ('imposed_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='by')),
                ('person', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mutes', to=settings.AUTH_USER_MODEL, verbose_name='person')),
                ('persona', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mutes', to='characters.persona', verbose_name='persona')),
                ('session', models.ForeignKey(blank=True, db_index=False, help_text='Leave it empty to mute in every chat.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mutes', to='rp_sessions.session', verbose_name='chat')),
            ],
            options={
                'verbose_name': 'mute',
                'verbose_name_plural': 'mutes',
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_cohost', models.BooleanField(default=False)),
                ('read_seq', models.PositiveIntegerField(default=0)),
                ('identity', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='accounts.identity', verbose_name='who you play')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='rp_sessions.session')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seq', models.PositiveIntegerField()),
                ('revision', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('message', 'Message'), ('action', 'Action'), ('thought', 'Thought'), ('tool_call', 'Tool Call'), ('tool_result', 'Tool Result'), ('narrative', 'Narrative'), ('patch', 'Patch'), ('edit', 'Edit'), ('notice', 'Notice'), ('reset', 'Reset')], default='message', max_length=12)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('source', models.CharField(choices=[('user', 'User'), ('character', 'Character'), ('system', 'System')], default='system', max_length=10)),
                ('sender', models.CharField(blank=True, max_length=200)),
                ('client_id', models.CharField(blank=True, max_length=100)),
                ('text', models.TextField(blank=True)),
                ('effect', models.JSONField(default=dict)),
                ('state_after', models.JSONField(default=dict)),
                ('random', models.FloatField(default=0)),
                ('time_zone', models.CharField(default='UTC', max_length=64)),
                ('language', models.CharField(default='en', max_length=10)),
                ('data', models.JSONField(default=dict)),
                ('slot', models.PositiveIntegerField(null=True)),
                ('variant', models.PositiveIntegerField(null=True)),
                ('active', models.BooleanField(default=True)),
                ('erased', models.BooleanField(default=False)),
                ('reveal_at', models.DateTimeField(null=True)),
                ('hidden_from_model', models.BooleanField(default=False)),
                ('pinned', models.BooleanField(default=False)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('seat', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='rp_sessions.session')),
            ],
            options={
                'verbose_name': 'message',
                'verbose_name_plural': 'messages',
            },
        ),
        migrations.CreateModel(
            name='Trace',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('variant', models.PositiveIntegerField()),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('data', models.JSONField(default=dict)),
                ('seat', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='traces', to='rp_sessions.session')),
            ],
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=20)),
                ('options', models.JSONField(default=dict)),
                ('slot', models.PositiveIntegerField()),
                ('variant', models.PositiveIntegerField()),
                ('replaces', models.PositiveIntegerField(null=True)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('stopping', 'Stopping'), ('revealing', 'Revealing'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=10)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('dedupe_key', models.CharField(blank=True, max_length=100)),
                ('lease_token', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField(null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('finished_at', models.DateTimeField(null=True)),
                ('asked_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('seat', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='rp_sessions.session')),
            ],
        ),
        migrations.AddIndex(
            model_name='seat',
            index=models.Index(condition=models.Q(('check_at__isnull', False)), fields=['check_at'], name='seats_to_check'),
        ),
        migrations.AddIndex(
            model_name='mute',
            index=models.Index(fields=['session', 'persona', 'until'], name='mutes_of_persona'),
        ),
        migrations.AddIndex(
            model_name='mute',
            index=models.Index(fields=['session', 'person', 'until'], name='mutes_of_person'),
        ),
        migrations.AddConstraint(
            model_name='mute',
            constraint=models.CheckConstraint(condition=models.Q(('persona', None), ('person', None), _connector='XOR'), name='mutes_a_persona_or_a_person', violation_error_message='Choose either a persona or a person.'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('session', 'user'), name='joins_once'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(condition=models.Q(('active', True)), fields=['session', 'seq'], name='story'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(condition=models.Q(('pinned', True)), fields=['session', 'seq'], name='pins'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(condition=models.Q(('kind', 'reset')), fields=['session', 'seq'], name='resets'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(fields=['session', 'revision'], name='changes'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(fields=['session', 'slot', 'seq'], name='variants'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(fields=('session', 'seq'), name='one_entry_per_position'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(condition=models.Q(('client_id', ''), _negated=True), fields=('session', 'author', 'client_id'), name='a_send_is_stored_once'),
        ),
        migrations.AddIndex(
            model_name='trace',
            index=models.Index(fields=['session', 'variant'], name='traces_of_session'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(condition=models.Q(('finished_at', None)), fields=['due_at'], name='turns_due'),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(fields=['session', 'finished_at'], name='turns_of_session'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(condition=models.Q(('state__in', ['running', 'stopping', 'revealing'])), fields=('session',), name='one_turn_at_a_time'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(condition=models.Q(('dedupe_key', ''), _negated=True), fields=('seat', 'dedupe_key'), name='scheduled_once'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.CheckConstraint(condition=models.Q(('lease_until', None), ('state__in', ['running', 'stopping']), _negated=True), name='running_turn_has_lease'),
        ),
    ]
