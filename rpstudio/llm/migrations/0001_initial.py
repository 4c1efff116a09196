import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import rpstudio.llm.models.providers
import uuid
from decimal import Decimal
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Offer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='People pick it by this name, and personas refer to it by this name.', max_length=100, unique=True, validators=[django.core.validators.RegexValidator('^@', 'A name cannot start with @.', inverse_match=True)], verbose_name='name')),
                ('is_default', models.BooleanField(default=False, verbose_name="the site's default")),
                ('is_restricted', models.BooleanField(default=False, verbose_name='only for staff and the groups below')),
                ('allowed_groups', models.ManyToManyField(blank=True, related_name='+', to='auth.group', verbose_name='allowed user groups')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Provider',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=rpstudio.llm.models.providers.kinds, default='other', max_length=20, verbose_name='provider')),
                ('address', models.CharField(max_length=300, validators=[rpstudio.llm.models.providers.validate_address], verbose_name='address')),
                ('sealed_key', models.TextField(blank=True, editable=False)),
                ('name', models.CharField(max_length=100, unique=True, verbose_name='name')),
                ('concurrency', models.PositiveIntegerField(default=64, help_text='Further calls wait their turn, replies first.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='calls at once')),
                ('patience', models.PositiveIntegerField(default=120, help_text='A reply that pauses for half as long is given up too.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='seconds to wait for the first word')),
            ],
            options={
                'verbose_name': 'provider',
                'verbose_name_plural': 'providers',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Call',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name='time')),
                ('purpose', models.CharField(choices=[('reply', 'Replies'), ('summary', 'Summaries'), ('memory', 'Memory updates'), ('judge', 'Deciding whether to speak'), ('director', 'The director'), ('delegate', 'Tool work'), ('narrator', 'The narrator'), ('decoder', 'The action decoder'), ('replyer', 'Narrative replies'), ('assistant', "The studio's assistant"), ('check', 'Connection tests')], max_length=20, verbose_name='purpose')),
                ('proactive', models.BooleanField(default=False, verbose_name='proactive')),
                ('used_tools', models.BooleanField(default=False, verbose_name='used tools')),
                ('model', models.CharField(max_length=200, verbose_name='model')),
                ('source', models.CharField(choices=[('site', "The site's providers"), ('personal', "People's own keys"), ('built_in', 'The built-in model')], max_length=10, verbose_name='source')),
                ('prompt_tokens', models.PositiveIntegerField(null=True, verbose_name='input tokens')),
                ('cached_tokens', models.PositiveIntegerField(null=True, verbose_name='cached tokens')),
                ('completion_tokens', models.PositiveIntegerField(null=True, verbose_name='output tokens')),
                ('cost', models.PositiveBigIntegerField(null=True, verbose_name='cost')),
                ('first_word_ms', models.PositiveIntegerField(null=True, verbose_name='first word, ms')),
                ('duration_ms', models.PositiveIntegerField(verbose_name='duration, ms')),
                ('error', models.CharField(blank=True, max_length=30, verbose_name='error')),
                ('payer', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='payer')),
            ],
            options={
                'verbose_name': 'model call',
                'verbose_name_plural': 'model calls',
            },
        ),
        migrations.CreateModel(
            name='ChatModel',
            fields=[
                ('offer_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='llm.offer')),
                ('model_id', models.CharField(help_text='Exactly as the provider spells it.', max_length=200, verbose_name='model id')),
                ('context_window', models.PositiveIntegerField(default=128000, help_text='How many tokens it can read and write in one call.', validators=[django.core.validators.MinValueValidator(1024)], verbose_name='context window')),
                ('accepts_images', models.BooleanField(default=False, verbose_name='can see images')),
                ('max_output', models.PositiveIntegerField(default=8192, validators=[django.core.validators.MinValueValidator(16)], verbose_name='longest reply, in tokens')),
                ('supports_tools', models.BooleanField(default=True, verbose_name='can use tools')),
                ('input_price', models.DecimalField(blank=True, decimal_places=6, max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='input price')),
                ('output_price', models.DecimalField(blank=True, decimal_places=6, max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='output price')),
                ('cached_price', models.DecimalField(blank=True, decimal_places=6, max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cached input price')),
                ('cache_write_price', models.DecimalField(blank=True, decimal_places=6, max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache write price')),
                ('extra_body', models.JSONField(blank=True, default=dict, help_text='A JSON object that is added to every request.', verbose_name='extra request fields')),
                ('provider', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='chat_models', to='llm.provider', verbose_name='provider')),
            ],
            options={
                'verbose_name': 'model',
                'verbose_name_plural': 'models',
            },
            bases=('llm.offer', models.Model),
        ),
        migrations.CreateModel(
            name='ModelGroup',
            fields=[
                ('offer_ptr', models.OneToOneField(auto_created=True, on_delete=django.db.models.deletion.CASCADE, parent_link=True, primary_key=True, serialize=False, to='llm.offer')),
                ('strategy', models.CharField(choices=[('failover', 'Failover: the first member that works'), ('round-robin', 'Round-robin: each member in turn'), ('random', 'Random: any member')], default='failover', max_length=20, verbose_name='strategy')),
            ],
            options={
                'verbose_name': 'model group',
                'verbose_name_plural': 'model groups',
            },
            bases=('llm.offer',),
        ),
        migrations.CreateModel(
            name='Habit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.CharField(max_length=16)),
                ('may_think', models.BooleanField()),
                ('evidence', models.PositiveSmallIntegerField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('origin', 'may_think'), name='one_habit')],
            },
        ),
        migrations.CreateModel(
            name='PersonalModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=rpstudio.llm.models.providers.kinds, default='other', max_length=20, verbose_name='provider')),
                ('address', models.CharField(max_length=300, validators=[rpstudio.llm.models.providers.validate_address], verbose_name='address')),
                ('sealed_key', models.TextField(blank=True, editable=False)),
                ('model_id', models.CharField(help_text='Exactly as the provider spells it.', max_length=200, verbose_name='model id')),
                ('context_window', models.PositiveIntegerField(default=128000, help_text='How many tokens it can read and write in one call.', validators=[django.core.validators.MinValueValidator(1024)], verbose_name='context window')),
                ('accepts_images', models.BooleanField(default=False, verbose_name='can see images')),
                ('owner', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='personal_model', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('stamp', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('person_tokens', models.PositiveBigIntegerField(default=50000000, verbose_name='tokens per person')),
                ('site_tokens', models.PositiveBigIntegerField(default=500000000, verbose_name='tokens for the site')),
                ('person_money', models.DecimalField(decimal_places=2, default=Decimal('25'), max_digits=12, validators=[django.core.validators.MinValueValidator(0)], verbose_name='money per person')),
                ('site_money', models.DecimalField(decimal_places=2, default=Decimal('150'), max_digits=12, validators=[django.core.validators.MinValueValidator(0)], verbose_name='money for the site')),
                ('currency', models.CharField(default='$', help_text='Of all prices and quotas.', max_length=5, verbose_name='currency sign')),
                ('allow_personal_models', models.BooleanField(default=True, verbose_name='people may use their own key')),
                ('private_hosts', models.TextField(blank=True, help_text='One host and port a line, such as localhost:11434.', verbose_name='private addresses that they may use')),
                ('local_model', models.CharField(blank=True, help_text='A Hugging Face name or a folder. Leave it empty to choose by memory.', max_length=300, verbose_name='built-in model')),
            ],
            options={
                'verbose_name': 'quotas and rules',
                'verbose_name_plural': 'quotas and rules',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_model_policy')],
            },
        ),
        migrations.CreateModel(
            name='SamplingProfile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='name')),
                ('max_tokens', models.PositiveIntegerField(blank=True, help_text='A token is about three quarters of a word. Thinking often counts too.', null=True, validators=[django.core.validators.MinValueValidator(1)], verbose_name='reply length, in tokens')),
                ('reasoning_effort', models.CharField(blank=True, choices=[('none', 'None'), ('low', 'Low'), ('medium', 'Medium'), ('high', 'High')], help_text='How long a reasoning model thinks before it answers.', max_length=10, verbose_name='reasoning effort')),
                ('temperature', models.FloatField(blank=True, help_text='0 to 2. Higher is more surprising.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(2)], verbose_name='temperature')),
                ('top_p', models.FloatField(blank=True, help_text='0 to 1. Lower keeps to the likeliest words.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='top P')),
                ('top_k', models.PositiveIntegerField(blank=True, help_text='Choose among this many words.', null=True, verbose_name='top K')),
                ('min_p', models.FloatField(blank=True, help_text='0 to 1. Higher rules out more unlikely words.', null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)], verbose_name='min P')),
                ('frequency_penalty', models.FloatField(blank=True, help_text='-2 to 2. Higher avoids words that were used often.', null=True, validators=[django.core.validators.MinValueValidator(-2), django.core.validators.MaxValueValidator(2)], verbose_name='frequency penalty')),
                ('presence_penalty', models.FloatField(blank=True, help_text='-2 to 2. Higher avoids words that were used at all.', null=True, validators=[django.core.validators.MinValueValidator(-2), django.core.validators.MaxValueValidator(2)], verbose_name='presence penalty')),
                ('repetition_penalty', models.FloatField(blank=True, help_text='1 is off. A little higher discourages loops.', null=True, validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(2)], verbose_name='repetition penalty')),
                ('opening_prompt', models.TextField(blank=True, help_text='Sent before the persona, in every chat that uses this profile.', max_length=200000, verbose_name='opening prompt')),
                ('closing_prompt', models.TextField(blank=True, help_text='Sent after the chat history, where models heed it most.', max_length=200000, verbose_name='closing prompt')),
                ('owner', models.ForeignKey(editable=False, on_delete=django.db.models.deletion.CASCADE, related_name='sampling_profiles', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'reply profile',
                'verbose_name_plural': 'reply profiles',
                'ordering': ['name', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('account', models.BigIntegerField()),
                ('tokens', models.BigIntegerField()),
                ('money', models.BigIntegerField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('day', 'account'), name='one_tally_a_day')],
            },
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(db_index=True, default=0, verbose_name='position')),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='llm.chatmodel', verbose_name='model')),
                ('group', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='llm.modelgroup')),
            ],
            options={
                'verbose_name': 'member',
                'verbose_name_plural': 'members',
                'ordering': ['position', 'pk'],
            },
        ),
        migrations.AddConstraint(
            model_name='offer',
            constraint=models.UniqueConstraint(condition=models.Q(('is_default', True)), fields=('is_default',), name='one_default_model'),
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('group', 'model'), name='member_once'),
        ),
    ]
