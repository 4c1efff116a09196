"""Who may use each route. A new route needs one line here, under the heading that fits it.

A line is a path, after its method if it is the API's, and then any JSON that a request needs to get
past validation. A path that ends in `*` stands for all of an admin's views beneath it. `world.py`
says which row fills in each `{blank}`.
"""

#: No sign-in is needed.
ANYONE = """
/accounts/*
/admin/login/
/api/
/api/docs
/api/openapi.json
/healthz
/i18n/setlang/
/invited/{secret}/
/join/{secret}/
/manifest.webmanifest
/readyz
/rules/
/studio/login/
/studio/logout/
/welcome/{secret}/
/worker.js
"""

#: Shows and changes only what is the caller's own, or public.
SIGNED_IN = """
/
/account/
/account/delete/
/account/identities/new/
/account/tokens/
/age/
/chats/
/chats/recent/
/chats/search/ {"q": "whisper"}
/export/account/
/import/
/import/{batch_id}/progress/
/memory/
/models/built-in/
/models/own-key/
/models/own-key/forget/
/models/profiles/
/models/profiles/new/
/models/usage/
/notifications/
/studio/
/studio/autocomplete/
/studio/check/
/studio/jsi18n/
/studio/search/ {"s": "whisper", "extended": "1"}
/studio/{app_label}/
/studio/{url}
GET /api/personas
GET /api/sessions
POST /api/imports {"file": "a.md"}
PUT /api/push
DELETE /api/push
"""

#: An editor of the studio. Its views of one row are private, and the rest are as above.
EDITORS = """
/studio/accounts/identity/*
/studio/characters/chatgroup/*
/studio/characters/persona/*
/studio/characters/preset/*
/studio/chatsettings/chatsetting/*
/studio/knowledge/knowledgebase/*
/studio/knowledge/knowledgeentry/*
"""

#: For the owner of a row, or the members of a chat. To anyone else it does not exist.
PRIVATE = """
/account/identities/{identity_id}/
/account/identities/{identity_id}/delete/
/account/tokens/{token_id}/revoke/
/chats/{pk}/
/chats/{pk}/behaviour/
/chats/{pk}/opening/
/chats/{pk}/options/
/chats/{pk}/panel/
/chats/{pk}/steer/
/chats/{session_id}/files/{message_id}/{key}
/chats/{session_id}/people/
/chats/{session_id}/people/cast/ {"persona": "{understudy_id}"}
/chats/{session_id}/people/cast/{seat_id}/mute/
/chats/{session_id}/people/cast/{seat_id}/send-off/
/chats/{session_id}/people/invite/
/chats/{session_id}/people/leave/
/chats/{session_id}/people/mutes/{mute_id}/lift/
/chats/{session_id}/people/revoke/
/chats/{session_id}/people/speaker-mode/ {"mode": "manual"}
/chats/{session_id}/people/{member_id}/cohost/
/chats/{session_id}/people/{member_id}/hand-over/
/chats/{session_id}/people/{member_id}/remove/
/chats/{session_id}/search/ {"q": "whisper"}
/chats/{session_id}/status/{seat_id}/
/chats/{session_id}/summary/
/chats/{session_id}/trace/
/chats/{session_id}/trace/{trace_id}/
/export/chats/{pk}.html
/export/chats/{pk}.jsonl
/export/personas/{pk}.charx
/export/personas/{pk}.png
/export/presets/{pk}.md
/export/settings/{pk}.json
/groups/{pk}/
/groups/{pk}/avatar/{name}
/groups/{pk}/chat/
/groups/{pk}/room/
/import/originals/{report_id}/
/import/reports/{report_id}/mount/
/import/{batch_id}/
/import/{batch_id}/files/
/memory/{persona_id}/
/models/profiles/{pk}/
/models/profiles/{pk}/delete/
/personas/{persona_id}/shown/{name}
/personas/{pk}/
/personas/{pk}/avatar/{name}
/personas/{pk}/chat/
/personas/{pk}/pictures/{name}
/report/chats/{session_id}/ {"message": "{reply_id}"}
/report/chats/{session_id}/cast/{seat_id}/
/report/chats/{session_id}/people/{member_id}/
/report/groups/{pk}/
/report/personas/{pk}/
/studio/day/persona/{pk}/
/studio/day/preset/{pk}/
POST /api/groups {"name": "Mine", "persona_ids": ["{persona_id}"]}
PUT /api/personas/{persona_id}/chat-settings {"chat_setting_ids": []}
POST /api/sessions {"persona_id": "{persona_id}"}
GET /api/sessions/{session_id}
PATCH /api/sessions/{session_id} {"title": "Mine"}
DELETE /api/sessions/{session_id}
POST /api/sessions/{session_id}/attachments {"file": "a.txt"}
POST /api/sessions/{session_id}/cast/{seat_id}/mute
POST /api/sessions/{session_id}/cast/{seat_id}/speak
POST /api/sessions/{session_id}/continue
GET /api/sessions/{session_id}/events.jsonl
GET /api/sessions/{session_id}/messages
POST /api/sessions/{session_id}/messages {"text": "Hello"}
PATCH /api/sessions/{session_id}/messages/{message_id} {"text": "Mine"}
DELETE /api/sessions/{session_id}/messages/{message_id}
POST /api/sessions/{session_id}/messages/{message_id}/branch
POST /api/sessions/{session_id}/messages/{message_id}/retry-rules
POST /api/sessions/{session_id}/messages/{message_id}/rewind
GET /api/sessions/{session_id}/messages/{message_id}/source
GET /api/sessions/{session_id}/messages/{message_id}/speech
DELETE /api/sessions/{session_id}/mutes/{mute_id}
GET /api/sessions/{session_id}/page
POST /api/sessions/{session_id}/regenerate
GET /api/sessions/{session_id}/search {"q": "whisper"}
GET /api/sessions/{session_id}/silence
PATCH /api/sessions/{session_id}/state {"values": {}}
POST /api/sessions/{session_id}/stop
POST /api/sessions/{session_id}/suggestion
PUT /api/sessions/{session_id}/variant {"index": 0}
"""

#: Any member of staff. What these show depends on that person's permissions.
STAFF = """
/admin/
/admin/autocomplete/
/admin/jsi18n/
/admin/logout/
/admin/password_change/*
/admin/r/{content_type_id}/{object_id}/
/admin/search/ {"s": "whisper", "extended": "1"}
/admin/{app_label}/
/admin/{url}
/metrics
"""

#: The group Moderators, whose reading of a chat goes into the audit log.
MODERATORS = """
/admin/characters/chatgroup/*
/admin/characters/persona/*
/admin/characters/preset/*
/admin/chatsettings/chatsetting/*
/admin/moderation/*
"""

#: Only with a permission that moderators lack.
ADMINISTRATORS = """
/admin/accounts/*
/admin/auth/*
/admin/characters/sitescene/*
/admin/django_celery_beat/*
/admin/llm/*
/admin/tools/*
/models/dashboard/
/models/setup/
"""

#: What a page may send on a chat's socket. All of it is for members.
SOCKET_FRAMES = [
    {"type": "send", "text": "Hello"},
    {"type": "sync", "watching": True},
    {"type": "typing"},
]
