from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Summary',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('history', 'History'), ('script', 'Script')], default='history', max_length=10)),
                ('through', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('rules', models.CharField(max_length=32)),
                ('readers', models.JSONField(null=True)),
            ],
        ),
    ]
