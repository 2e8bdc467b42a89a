"""The measure of the studio's speed: a slider and five Plotly charts, with nothing to compute."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
random = np.random.default_rng(round(100 * st.sidebar.slider("Harmony", 0.0, 2.0, 1.0, 0.05)))
for column, bins in zip(st.columns(5), (29, 16, 12, 25, 41), strict=True):
    traces = [go.Bar(y=random.random(bins).tolist()), go.Scatter(y=random.random(bins).tolist())]
    column.plotly_chart(go.Figure(traces, {"height": 200, "showlegend": False}))
