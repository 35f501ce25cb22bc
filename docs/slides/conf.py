"""Sphinx's settings for `python run.py slides`."""

project = "fsaes"
extensions = ["myst_parser", "sphinx_revealjs", "sphinx.ext.mathjax", "sphinx-mathjax-offline"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True

revealjs_style_theme = "white"
revealjs_script_conf = {"width": 1280, "height": 720, "hash": True, "transition": "none"}
revealjs_script_conf["controls"] = False  # the arrows would cover the words
revealjs_static_path = ["style.css"]
revealjs_css_files = ["style.css"]
