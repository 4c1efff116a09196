import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('characters', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='KnowledgeBase',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('visibility', models.CharField(choices=[('private', 'Private: only me'), ('unlisted', 'Unlisted: anyone with the link'), ('public', 'Public: listed for everyone')], default='private', max_length=10, verbose_name='visibility')),
                ('allow_reuse', models.BooleanField(default=False, help_text='Once it is public, other creators may read its source and build on it.', verbose_name='let others reuse it')),
                ('is_approved', models.BooleanField(default=False, editable=False, verbose_name='approved')),
                ('revision', models.PositiveIntegerField(default=0, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('updated_at', models.DateTimeField(auto_now=True, verbose_name='changed')),
                ('extras', models.JSONField(blank=True, default=dict)),
                ('owner', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trial_of', models.OneToOneField(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='knowledge.knowledgebase')),
                ('taken_down_at', models.DateTimeField(editable=False, null=True, verbose_name='taken down')),
                ('takedown_reason', models.TextField(blank=True, editable=False, verbose_name='reason')),
            ],
            options={
                'verbose_name': 'knowledge base',
                'verbose_name_plural': 'knowledge bases',
            },
        ),
        migrations.CreateModel(
            name='KnowledgeEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200, verbose_name='title')),
                ('text', models.TextField(max_length=100000, verbose_name='text')),
                ('extras', models.JSONField(blank=True, default=dict)),
                ('base', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='knowledge.knowledgebase', verbose_name='knowledge base')),
            ],
            options={
                'verbose_name': 'knowledge entry',
                'verbose_name_plural': 'knowledge entries',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('length', models.PositiveIntegerField()),
                ('terms', models.TextField()),
                ('heading', models.TextField()),
                ('text', models.TextField()),
                ('entry', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='knowledge.knowledgeentry')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='KnowledgeMount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0)),
                ('base', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='mounts', to='knowledge.knowledgebase')),
                ('persona', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='knowledge_mounts', to='characters.persona')),
            ],
            options={
                'ordering': ['position', 'pk'],
                'constraints': [models.UniqueConstraint(fields=('persona', 'base'), name='known_once')],
            },
        ),
    ]
