"""`streamlit run streamlit_app.py` serves the same studio as `fugue studio`."""

import streamlit as st

from fugue.ui import server
from fugue.ui.shell import main

app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
