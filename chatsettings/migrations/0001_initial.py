import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Edition',
            fields=[
                ('id', models.CharField(max_length=32, primary_key=True, serialize=False)),
                ('settings', models.JSONField()),
                ('kept_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='ChatSetting',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('visibility', models.CharField(choices=[('private', 'Private: only me'), ('unlisted', 'Unlisted: anyone with the link'), ('public', 'Public: listed for everyone')], default='private', max_length=10, verbose_name='visibility')),
                ('allow_reuse', models.BooleanField(default=False, help_text='Once it is public, other creators may read its source and build on it.', verbose_name='let others reuse it')),
                ('is_approved', models.BooleanField(default=False, editable=False, verbose_name='approved')),
                ('revision', models.PositiveIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='changed')),
                ('document', models.JSONField(blank=True, default=dict, verbose_name='source')),
                ('rehearsals', models.JSONField(blank=True, default=list, verbose_name='saved rehearsals')),
                ('owner', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trial_of', models.OneToOneField(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='chatsettings.chatsetting')),
                ('taken_down_at', models.DateTimeField(editable=False, null=True, verbose_name='taken down')),
                ('takedown_reason', models.TextField(blank=True, editable=False, verbose_name='reason')),
            ],
            options={
                'verbose_name': 'chat setting',
                'verbose_name_plural': 'chat settings',
            },
        ),
        migrations.AddConstraint(
            model_name='chatsetting',
            constraint=models.CheckConstraint(condition=models.Q(('taken_down_at', None), ('visibility', 'private'), _connector='OR'), name='chatsetting_stays_down', violation_error_message='Staff took this down, so it cannot be shared again.'),
        ),
    ]
