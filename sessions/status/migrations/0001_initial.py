import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('characters', '0001_initial'),
        ('rp_sessions', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Cell',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=40)),
                ('value', models.JSONField(null=True)),
                ('at', models.DateTimeField(null=True)),
                ('correction', models.JSONField(null=True)),
                ('corrected_at', models.DateTimeField(null=True)),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('persona', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.persona')),
                ('seat', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat')),
            ],
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.JSONField()),
                ('at', models.DateTimeField()),
                ('writer', models.CharField(max_length=10)),
                ('seq', models.PositiveIntegerField()),
                ('since', models.PositiveIntegerField(null=True)),
                ('active', models.BooleanField(default=True)),
                ('cell', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='status.cell')),
                ('seat', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='rp_sessions.seat')),
            ],
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('person', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('persona', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='characters.persona')),
            ],
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('judge', 'Judge'), ('memory', 'Memory'), ('shorten', 'Shorten')], max_length=10)),
                ('read_to', models.PositiveIntegerField(default=0)),
                ('wanted_to', models.PositiveIntegerField(default=0)),
                ('counted_to', models.PositiveIntegerField(default=0)),
                ('reread_to', models.PositiveIntegerField(default=0)),
                ('due_at', models.DateTimeField(null=True)),
                ('token', models.UUIDField(null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('failure', models.CharField(blank=True, max_length=40)),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('seat', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='rp_sessions.seat')),
            ],
        ),
        migrations.AddIndex(
            model_name='cell',
            index=models.Index(fields=['persona', 'person', 'seat'], name='cells_of_persona'),
        ),
        migrations.AddConstraint(
            model_name='cell',
            constraint=models.UniqueConstraint(condition=models.Q(('person__isnull', True), ('seat__isnull', True)), fields=('persona', 'key'), name='one_cell_per_persona_key'),
        ),
        migrations.AddConstraint(
            model_name='cell',
            constraint=models.UniqueConstraint(condition=models.Q(('person__isnull', False), ('seat__isnull', True)), fields=('persona', 'person', 'key'), name='one_cell_per_persona_person_key'),
        ),
        migrations.AddConstraint(
            model_name='cell',
            constraint=models.UniqueConstraint(condition=models.Q(('person__isnull', True), ('seat__isnull', False)), fields=('persona', 'seat', 'key'), name='one_cell_per_persona_seat_key'),
        ),
        migrations.AddConstraint(
            model_name='cell',
            constraint=models.UniqueConstraint(condition=models.Q(('person__isnull', False), ('seat__isnull', False)), fields=('persona', 'seat', 'person', 'key'), name='one_cell_per_persona_seat_person_key'),
        ),
        migrations.AddIndex(
            model_name='change',
            index=models.Index(fields=['seat', 'seq'], name='changes_of_seat'),
        ),
        migrations.AddConstraint(
            model_name='consent',
            constraint=models.UniqueConstraint(fields=('person', 'persona'), name='consents_once'),
        ),
        migrations.AddIndex(
            model_name='review',
            index=models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='reviews_due'),
        ),
        migrations.AddConstraint(
            model_name='review',
            constraint=models.UniqueConstraint(fields=('seat', 'kind'), name='one_review_per_kind'),
        ),
    ]
