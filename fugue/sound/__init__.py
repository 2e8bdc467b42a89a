"""The synthesiser.

`performance` says when each key goes down and comes up, `instruments` gives the tone of each key, and `acoustics` the
echo. `mixing` joins the three for a file, and the studio's player fetches the same three and joins them in the browser.
"""
