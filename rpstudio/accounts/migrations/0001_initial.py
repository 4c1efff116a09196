import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
import rpstudio.accounts.models.policy
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('contenttypes', '0002_remove_content_type_name'),
    ]

    operations = [
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('username', models.CharField(error_messages={'unique': 'A user with that username already exists.'}, help_text='Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.', max_length=150, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()], verbose_name='username')),
                ('first_name', models.CharField(blank=True, max_length=150, verbose_name='first name')),
                ('last_name', models.CharField(blank=True, max_length=150, verbose_name='last name')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='email address')),
                ('is_staff', models.BooleanField(default=False, help_text='Designates whether the user can log into this admin site.', verbose_name='staff status')),
                ('is_active', models.BooleanField(default=True, help_text='Designates whether this user should be treated as active. Unselect this instead of deleting accounts.', verbose_name='active')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now, verbose_name='date joined')),
                ('is_superuser', models.BooleanField(default=False, help_text='Has every power, and hands powers out.', verbose_name='site owner')),
                ('language', models.CharField(choices=[('en', 'English'), ('zh-hans', '简体中文')], default='en', max_length=10, verbose_name='language')),
                ('time_zone', models.CharField(default='UTC', max_length=64, verbose_name='time zone')),
                ('chose_language', models.BooleanField(default=False, editable=False)),
                ('chose_time_zone', models.BooleanField(default=False, editable=False)),
                ('age_confirmed_at', models.DateTimeField(blank=True, null=True, verbose_name='confirmed being an adult')),
                ('storage_mb', models.PositiveIntegerField(blank=True, help_text="Leave it empty for the site's quota.", null=True, verbose_name='storage, MB')),
                ('keeps_limits', models.BooleanField(default=False, help_text='Without this, staff have no daily quota, storage quota or rate limits of their own. Owners never have them.', verbose_name='keeps personal limits as staff')),
                ('groups', models.ManyToManyField(blank=True, help_text='The groups this user belongs to. A user will get all permissions granted to each of their groups.', related_name='user_set', related_query_name='user', to='auth.group', verbose_name='groups')),
                ('invited_by', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='guests', to=settings.AUTH_USER_MODEL, verbose_name='invited by')),
                ('user_permissions', models.ManyToManyField(blank=True, help_text='Specific permissions for this user.', related_name='user_set', related_query_name='user', to='auth.permission', verbose_name='user permissions')),
            ],
            options={
                'verbose_name': 'account',
                'verbose_name_plural': 'accounts',
            },
            managers=[
                ('objects', django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60, verbose_name='name')),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='created')),
                ('last_used_on', models.DateField(editable=False, null=True, verbose_name='last used')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'API token',
                'verbose_name_plural': 'API tokens',
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('secret', models.CharField(default=rpstudio.accounts.models.policy.new_secret, editable=False, max_length=32, unique=True)),
                ('note', models.CharField(help_text='Whom it is for.', max_length=200, verbose_name='note')),
                ('places', models.PositiveIntegerField(default=1, verbose_name='places')),
                ('used', models.PositiveIntegerField(default=0, editable=False, verbose_name='used')),
                ('expires_at', models.DateTimeField(default=rpstudio.accounts.models.policy.in_two_weeks, verbose_name='expires')),
                ('made_by', models.ForeignKey(editable=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'invitation',
                'verbose_name_plural': 'invitations',
            },
        ),
        migrations.CreateModel(
            name='SitePolicy',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('sign_up', models.CharField(choices=[('closed', 'Closed: staff make every account'), ('invited', 'By invitation'), ('open', 'Open to anyone')], default='invited', max_length=10, verbose_name='sign-up')),
                ('members_may_invite', models.BooleanField(default=True, help_text="The link to anyone's room lets a newcomer sign up. Otherwise only staff's do.", verbose_name='members may invite')),
                ('storage_mb', models.PositiveIntegerField(default=2000, help_text='Owners have no limit.', verbose_name='storage per person, MB')),
                ('rules', models.TextField(blank=True, help_text='Newcomers agree to them when they sign up.', verbose_name='site rules')),
                ('allow_mature', models.BooleanField(default=False, help_text='It is listed only for people who have confirmed that they are adults.', verbose_name='allow mature content')),
                ('require_review', models.BooleanField(default=False, help_text='What people publish waits for staff before it appears in the gallery.', verbose_name='review before listing')),
            ],
            options={
                'verbose_name': 'site policy',
                'verbose_name_plural': 'site policy',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_site_policy')],
            },
        ),
        migrations.CreateModel(
            name='Holding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('row', models.CharField(max_length=64)),
                ('size', models.PositiveBigIntegerField()),
                ('kind', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='contenttypes.contenttype')),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='holdings', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('kind', 'row'), name='charged_once')],
            },
        ),
        migrations.CreateModel(
            name='Identity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='What characters call you.', max_length=60, verbose_name='name')),
                ('description', models.TextField(blank=True, help_text='What characters know about you from the start.', max_length=10000, verbose_name='description')),
                ('is_default', models.BooleanField(default=False, verbose_name='use in new chats')),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='identities', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'identity',
                'verbose_name_plural': 'identities',
                'ordering': ['-is_default', 'pk'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('is_default', True)), fields=('owner',), name='one_default_identity')],
            },
        ),
    ]
