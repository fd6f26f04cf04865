"""Runs pages' scripts in Chromium, through Playwright."""
