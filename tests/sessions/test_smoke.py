def test_a_character_answers(talk, model):
    model.say("Evening.")
    chat = talk(greetings=["Hello, {{User}}.", "Who goes there?"])
    chat.say("Hello")
    assert chat.texts == ["Hello, ming.", "Hello", "Evening."]
