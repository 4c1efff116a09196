import characters.models.uploads
import django.core.validators
import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('chatsettings', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='SiteScene',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('scene', models.JSONField(blank=True, default=dict, verbose_name='behaviour')),
            ],
            options={
                'verbose_name': 'site-wide behaviour',
                'verbose_name_plural': 'site-wide behaviour',
            },
        ),
        migrations.CreateModel(
            name='ChatGroup',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('visibility', models.CharField(choices=[('private', 'Private: only me'), ('unlisted', 'Unlisted: anyone with the link'), ('public', 'Public: listed for everyone')], default='private', max_length=10, verbose_name='visibility')),
                ('allow_reuse', models.BooleanField(default=False, help_text='Once it is public, other creators may read its source and build on it.', verbose_name='let others reuse it')),
                ('is_approved', models.BooleanField(default=False, editable=False, verbose_name='approved')),
                ('revision', models.PositiveIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='changed')),
                ('tagline', models.CharField(blank=True, help_text='One line for the gallery.', max_length=200, verbose_name='tagline')),
                ('about', models.TextField(blank=True, help_text='Notes for people. The model never reads them.', verbose_name='introduction')),
                ('tags', models.CharField(blank=True, help_text='Separate them with commas.', max_length=1000, verbose_name='tags')),
                ('avatar', models.ImageField(blank=True, upload_to=characters.models.uploads.picture_path, verbose_name='picture')),
                ('rating', models.CharField(choices=[('general', 'General'), ('mature', 'Mature')], default='general', max_length=10, verbose_name='rating')),
                ('model', models.CharField(blank=True, help_text="Leave it empty to use the site's own.", max_length=200, verbose_name='model')),
                ('scene', models.JSONField(blank=True, default=dict, verbose_name='behaviour')),
                ('extras', models.JSONField(blank=True, default=dict)),
                ('staff_rating', models.CharField(blank=True, choices=[('general', 'General'), ('mature', 'Mature')], editable=False, max_length=10, verbose_name="staff's rating")),
                ('taken_down_at', models.DateTimeField(editable=False, null=True, verbose_name='taken down')),
                ('takedown_reason', models.TextField(blank=True, editable=False, verbose_name='reason')),
                ('speaker_mode', models.CharField(choices=[('director', 'A director picks who speaks'), ('free', 'Each character decides'), ('manual', 'People pick who speaks')], default='free', max_length=10, verbose_name='who speaks')),
                ('opening', models.TextField(blank=True, help_text='Narration that sets the scene in a new chat.', verbose_name='opening')),
                ('prompt', models.TextField(blank=True, help_text='What every character in the group is told.', verbose_name='group prompt')),
                ('director_prompt', models.TextField(blank=True, help_text='What the director alone is told.', verbose_name='director prompt')),
                ('director_edits_state', models.BooleanField(default=False, verbose_name='the director may change state')),
                ('owner', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trial_of', models.OneToOneField(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.chatgroup')),
            ],
            options={
                'verbose_name': 'group',
                'verbose_name_plural': 'groups',
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Casting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('group', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='castings', to='characters.chatgroup')),
            ],
            options={
                'verbose_name': 'cast member',
                'verbose_name_plural': 'cast',
                'ordering': ['position', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Persona',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('visibility', models.CharField(choices=[('private', 'Private: only me'), ('unlisted', 'Unlisted: anyone with the link'), ('public', 'Public: listed for everyone')], default='private', max_length=10, verbose_name='visibility')),
                ('allow_reuse', models.BooleanField(default=False, help_text='Once it is public, other creators may read its source and build on it.', verbose_name='let others reuse it')),
                ('is_approved', models.BooleanField(default=False, editable=False, verbose_name='approved')),
                ('revision', models.PositiveIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='changed')),
                ('tagline', models.CharField(blank=True, help_text='One line for the gallery.', max_length=200, verbose_name='tagline')),
                ('about', models.TextField(blank=True, help_text='Notes for people. The model never reads them.', verbose_name='introduction')),
                ('tags', models.CharField(blank=True, help_text='Separate them with commas.', max_length=1000, verbose_name='tags')),
                ('avatar', models.ImageField(blank=True, upload_to=characters.models.uploads.picture_path, verbose_name='picture')),
                ('rating', models.CharField(choices=[('general', 'General'), ('mature', 'Mature')], default='general', max_length=10, verbose_name='rating')),
                ('model', models.CharField(blank=True, help_text="Leave it empty to use the site's own.", max_length=200, verbose_name='model')),
                ('scene', models.JSONField(blank=True, default=dict, verbose_name='behaviour')),
                ('extras', models.JSONField(blank=True, default=dict)),
                ('staff_rating', models.CharField(blank=True, choices=[('general', 'General'), ('mature', 'Mature')], editable=False, max_length=10, verbose_name="staff's rating")),
                ('taken_down_at', models.DateTimeField(editable=False, null=True, verbose_name='taken down')),
                ('takedown_reason', models.TextField(blank=True, editable=False, verbose_name='reason')),
                ('greetings', models.JSONField(blank=True, default=list, verbose_name='greetings')),
                ('owner', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trial_of', models.OneToOneField(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.persona')),
            ],
            options={
                'verbose_name': 'persona',
                'verbose_name_plural': 'personas',
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='chatgroup',
            name='personas',
            field=models.ManyToManyField(related_name='groups', through='characters.Casting', to='characters.persona'),
        ),
        migrations.AddField(
            model_name='casting',
            name='persona',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='castings', to='characters.persona', verbose_name='persona'),
        ),
        migrations.CreateModel(
            name='PersonaMount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('persona', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mounts', to='characters.persona')),
                ('setting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='chatsettings.chatsetting', verbose_name='chat setting')),
            ],
            options={
                'ordering': ['position', 'pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Picture',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('image', models.ImageField(upload_to=characters.models.uploads.picture_path, verbose_name='picture')),
                ('is_sticker', models.BooleanField(default=True, verbose_name='offer it as a sticker')),
                ('persona', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pictures', to='characters.persona')),
            ],
            options={
                'verbose_name': 'picture',
                'verbose_name_plural': 'stickers and pictures',
            },
        ),
        migrations.CreateModel(
            name='Preset',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('visibility', models.CharField(choices=[('private', 'Private: only me'), ('unlisted', 'Unlisted: anyone with the link'), ('public', 'Public: listed for everyone')], default='private', max_length=10, verbose_name='visibility')),
                ('allow_reuse', models.BooleanField(default=False, help_text='Once it is public, other creators may read its source and build on it.', verbose_name='let others reuse it')),
                ('is_approved', models.BooleanField(default=False, editable=False, verbose_name='approved')),
                ('revision', models.PositiveIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='changed')),
                ('source', models.TextField(blank=True, verbose_name='source')),
                ('is_implicit', models.BooleanField(default=False, editable=False)),
                ('owner', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trial_of', models.OneToOneField(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.preset')),
                ('taken_down_at', models.DateTimeField(editable=False, null=True, verbose_name='taken down')),
                ('takedown_reason', models.TextField(blank=True, editable=False, verbose_name='reason')),
            ],
            options={
                'verbose_name': 'preset',
                'verbose_name_plural': 'presets',
            },
        ),
        migrations.AddField(
            model_name='persona',
            name='preset',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='personas', to='characters.preset', verbose_name='preset'),
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('image', models.ImageField(db_index=True, upload_to='studio')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='GroupMount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('group', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mounts', to='characters.chatgroup')),
                ('setting', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='chatsettings.chatsetting', verbose_name='chat setting')),
            ],
            options={
                'ordering': ['position', 'pk'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('group', 'setting'), name='mounted_once_on_group')],
            },
        ),
        migrations.CreateModel(
            name='MemoryBlock',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.CharField(max_length=100, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9_-]+\\Z', 'Use letters, digits, - and _.')], verbose_name='label')),
                ('title', models.CharField(blank=True, max_length=200, verbose_name='title')),
                ('description', models.TextField(blank=True, verbose_name='when it matters')),
                ('text', models.TextField(blank=True, verbose_name='text')),
                ('persona', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memory_blocks', to='characters.persona')),
            ],
            options={
                'verbose_name': 'memory block',
                'verbose_name_plural': 'memory blocks',
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(fields=('persona', 'label'), name='block_labels')],
            },
        ),
        migrations.AddConstraint(
            model_name='chatgroup',
            constraint=models.CheckConstraint(condition=models.Q(('taken_down_at', None), ('visibility', 'private'), _connector='OR'), name='chatgroup_stays_down', violation_error_message='Staff took this down, so it cannot be shared again.'),
        ),
        migrations.AddConstraint(
            model_name='casting',
            constraint=models.UniqueConstraint(fields=('group', 'persona'), name='cast_once'),
        ),
        migrations.AddConstraint(
            model_name='personamount',
            constraint=models.UniqueConstraint(fields=('persona', 'setting'), name='mounted_once_on_persona'),
        ),
        migrations.AddConstraint(
            model_name='picture',
            constraint=models.UniqueConstraint(fields=('persona', 'name'), name='picture_names'),
        ),
        migrations.AddIndex(
            model_name='persona',
            index=models.Index(fields=['-created_at'], name='newest_personas'),
        ),
        migrations.AddConstraint(
            model_name='persona',
            constraint=models.CheckConstraint(condition=models.Q(('taken_down_at', None), ('visibility', 'private'), _connector='OR'), name='persona_stays_down', violation_error_message='Staff took this down, so it cannot be shared again.'),
        ),
        migrations.AddConstraint(
            model_name='preset',
            constraint=models.CheckConstraint(condition=models.Q(('taken_down_at', None), ('visibility', 'private'), _connector='OR'), name='preset_stays_down', violation_error_message='Staff took this down, so it cannot be shared again.'),
        ),
    ]
