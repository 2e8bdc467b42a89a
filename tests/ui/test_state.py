"""A session's work, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from fugue.ui.feedback import plain


def script():
    from dataclasses import replace

    import streamlit as st

    from fugue.ui import controls, state, takes

    state.begin()
    controls.model_choice()
    controls.sliders()
    takes.passage_controls()
    st.button("Upload", on_click=state.open_piece, args=[replace(state.built_in("fugue-c-minor"), title="Mine")])
    st.button("Refit", on_click=state.choose_model, args=["esn", (("units", 300.0),)])
    st.text(state.piece().title)


def session(**query):
    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()


def settings(app):
    return app.session_state.history.present.settings


def test_work_is_saved_under_an_id_only_once_a_link_cannot_hold_it():
    app = session()
    app.slider(key="harmony").set_value(0.5).run()
    assert list(app.query_params) == ["harmony"]
    press(app, "Upload")
    reloaded = session(**app.query_params)
    assert (reloaded.text[0].value, settings(reloaded).harmony) == ("Mine", 0.5)
    assert session().text[0].value == "Contrapunctus XIV"


def test_a_refit_stays_with_its_model_and_its_session():
    app = session()
    press(app, "Refit")
    app.selectbox(key="model").set_value("ridge").run()
    assert settings(app).hyperparameters == ()
    app.selectbox(key="model").set_value("esn").run()
    assert settings(app).hyperparameters == (("units", 300),)
    assert settings(session(model="esn")).hyperparameters == ()


@pytest.mark.parametrize("query", [{"work": "0" * 32}, {"piece": "pieces/mine.mid"}])
def test_a_link_to_nothing_says_so_and_opens_the_usual_piece(query):
    app = session(**query)
    assert (len(app.error), app.text[0].value, dict(app.query_params)) == (1, "Contrapunctus XIV", {})


def test_a_link_names_no_file_and_its_numbers_are_brought_into_range():
    app = session(model="weights/mine.npz", bars="9999", from_bar="-5", tempo="0")
    assert settings(app).model == "bach"
    assert (app.select_slider(key="bars").value, app.slider(key="tempo").value) == (500, 30)
    assert app.slider(key="from_bar").value == app.slider(key="from_bar").min


def test_plain_text_is_no_markdown():
    assert plain("![a](b) *c* $d$") == r"\!\[a\]\(b\) \*c\* \$d\$"
