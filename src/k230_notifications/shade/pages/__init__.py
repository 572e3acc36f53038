"""The pages of the open shade: what each one lists, and what its buttons do.

Nothing here draws or opens a socket. A page turns its state into rows (`model/rows.py`), which
`panel` scrolls and `render` draws, and it reaches other programs only through `stack.Host`.

    home        the cards, with `card_list` to arrange them
    reply       one card above the reply field
    earlier     past notifications, which no longer have a card
    settings    Do Not Disturb, quiet hours, and each sender's settings
    reminders   the reminder form, the list of pending reminders, and a calendar
"""
