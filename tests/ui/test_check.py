def test_a_fault_is_mended_on_a_click_and_the_chosen_rules_outlast_a_reload(open_tab):
    tab = open_tab("check")
    before = tab.heard("check")
    tab.button("Bar 1, beat 3, soprano and bass: parallel fifths").wait_for()
    assert "Chorale rules, chosen to suit the piece" in tab.text()
    tab.page.get_by_role("button", name="Mend").nth(1).click()
    mended = tab.settle().heard("check")
    assert len(mended - before) == 1 and "parallel fifths" not in tab.text() and " becomes " in tab.text()
    assert tab.click("As it was").heard("check") == before
    tab.click("Mended").press("Free").reload().page.get_by_text("Free rules: ").wait_for()
    assert tab.heard("check") == mended
