import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('rp_sessions', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Shelf',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('view', models.CharField(blank=True, max_length=40)),
                ('revision', models.IntegerField(default=-1)),
                ('size', models.PositiveIntegerField(default=0)),
                ('session', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='rp_sessions.session')),
            ],
        ),
        migrations.CreateModel(
            name='IndexedMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('length', models.PositiveIntegerField()),
                ('seq', models.PositiveIntegerField()),
                ('place', models.PositiveIntegerField()),
                ('revision', models.PositiveIntegerField()),
                ('terms', models.TextField()),
                ('entry', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='rp_sessions.entry')),
                ('shelf', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='recall.shelf')),
            ],
        ),
        migrations.AddConstraint(
            model_name='shelf',
            constraint=models.UniqueConstraint(fields=('session', 'view'), name='one_shelf_a_view'),
        ),
        migrations.AddIndex(
            model_name='indexedmessage',
            index=models.Index(fields=['shelf', 'place'], name='places'),
        ),
        migrations.AddConstraint(
            model_name='indexedmessage',
            constraint=models.UniqueConstraint(fields=('shelf', 'seq'), name='indexed_once'),
        ),
    ]
