"""Beat's schedule in the admin's theme. The code defines the tasks; staff set their pace."""

from django.contrib import admin
from django.http import HttpRequest
from django_celery_beat import models as beat
from unfold.admin import ModelAdmin

admin.site.unregister(
    [
        beat.ClockedSchedule,
        beat.CrontabSchedule,
        beat.IntervalSchedule,
        beat.PeriodicTask,
        beat.SolarSchedule,
    ]
)
admin.site.register(beat.IntervalSchedule, ModelAdmin)


@admin.register(beat.PeriodicTask)
class PeriodicTaskAdmin(ModelAdmin):
    list_display = ["name", "enabled", "interval", "last_run_at", "total_run_count"]
    list_select_related = ["interval"]
    fields = ["name", "enabled", "interval", "last_run_at"]
    readonly_fields = ["name", "last_run_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
