import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('context', '0001_initial'),
        ('rp_sessions', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='summary',
            name='seat',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat'),
        ),
        migrations.CreateModel(
            name='Window',
            fields=[
                ('seat', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='rp_sessions.seat')),
                ('since', models.PositiveIntegerField(default=0)),
                ('start', models.PositiveIntegerField(default=0)),
                ('goal', models.PositiveIntegerField(default=0)),
                ('room', models.PositiveIntegerField(default=0)),
                ('tokens_per_character', models.FloatField(default=0.5)),
                ('busy_until', models.DateTimeField(default=django.utils.timezone.now)),
                ('failures', models.PositiveSmallIntegerField(default=0)),
                ('failure', models.CharField(blank=True, max_length=40)),
            ],
            options={
                'constraints': [models.CheckConstraint(condition=models.Q(('since__lte', models.F('start')), ('start__lte', models.F('goal'))), name='window_in_order')],
            },
        ),
        migrations.AddConstraint(
            model_name='summary',
            constraint=models.UniqueConstraint(fields=('seat', 'kind', 'through'), name='summarised_once'),
        ),
    ]
