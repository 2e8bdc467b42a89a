"""The browser studio: the only package that knows Streamlit and Plotly."""
