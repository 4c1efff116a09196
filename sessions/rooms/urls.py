from django.urls import include, path

from sessions.rooms import joining, views

app_name = "rooms"

of_a_chat = [
    path("", views.people, name="people"),
    path("invite/", views.invite, name="invite"),
    path("revoke/", views.revoke, name="revoke"),
    path("leave/", views.leave, name="leave"),
    path("<int:member_id>/remove/", views.remove, name="remove"),
    path("<int:member_id>/cohost/", views.set_cohost, name="cohost"),
    path("<int:member_id>/hand-over/", views.hand_over, name="hand-over"),
    path("cast/", views.bring_in, name="bring-in"),
    path("cast/<int:seat_id>/send-off/", views.send_off, name="send-off"),
    path("cast/<int:seat_id>/mute/", views.mute, name="mute"),
    path("mutes/<int:mute_id>/lift/", views.unmute, name="unmute"),
    path("speaker-mode/", views.set_speaker_mode, name="speaker-mode"),
]

urlpatterns = [
    path("chats/<uuid:session_id>/people/", include(of_a_chat)),
    path("groups/<uuid:pk>/room/", views.start, name="start"),
    path("join/<slug:secret>/", joining.join, name="join"),
]
