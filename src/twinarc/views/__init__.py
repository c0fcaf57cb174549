"""Drawings of trees and graphs, and reports, for terminals, web pages and notebooks."""

from twinarc.views.pages import notebook_html, svg
from twinarc.views.text import printable

__all__ = ["notebook_html", "printable", "svg"]
