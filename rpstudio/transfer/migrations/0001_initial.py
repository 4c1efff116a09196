import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('characters', '0001_initial'),
        ('chatsettings', '0001_initial'),
        ('llm', '0001_initial'),
        ('rp_sessions', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('total', models.PositiveIntegerField(default=0)),
                ('done', models.FloatField(default=0)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Report',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('file', models.CharField(max_length=500)),
                ('digest', models.CharField(blank=True, db_index=True, max_length=64)),
                ('kind', models.CharField(blank=True, choices=[('card', 'Character card'), ('preset', 'Preset'), ('chat-setting', 'Chat setting'), ('lorebook', 'Lorebook'), ('regex', 'Regex scripts'), ('chat', 'Chat'), ('completion-preset', 'Reply profile'), ('memory-block', 'Memory block'), ('group', 'Group'), ('account', 'Account')], max_length=20)),
                ('name', models.CharField(max_length=200)),
                ('counts', models.JSONField(default=dict)),
                ('problems', models.JSONField(default=list)),
                ('is_refused', models.BooleanField(default=False)),
                ('original', models.JSONField(null=True)),
                ('world', models.CharField(blank=True, max_length=200)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reports', to='transfer.batch')),
                ('chat_setting', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='chatsettings.chatsetting')),
                ('group', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.chatgroup')),
                ('persona', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.persona')),
                ('profile', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='llm.samplingprofile')),
                ('session', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.session')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]
