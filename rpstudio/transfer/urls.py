from django.urls import path

from rpstudio.transfer import pages, pictures

app_name = "transfer"
urlpatterns = [
    path("import/", pages.drop_zone, name="import"),
    path("import/<uuid:batch_id>/", pages.report, name="report"),
    path("import/<uuid:batch_id>/files/", pages.upload, name="upload"),
    path("import/<uuid:batch_id>/progress/", pages.progress, name="progress"),
    path("import/originals/<int:report_id>/", pages.original, name="original"),
    path("personas/<uuid:persona_id>/shown/<str:name>", pictures.picture, name="picture"),
]
