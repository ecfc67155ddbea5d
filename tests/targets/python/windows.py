"""A window whose label may be touched only on its own thread: `windows.py tk`, or `windows.py qt`."""

import sys
import threading

notes = []


def add(text: str) -> bool:
    notes.append(text)
    return threading.current_thread() is threading.main_thread()


if sys.argv[1] == "tk":
    import tkinter

    root = tkinter.Tk()
    root.after(0, lambda: print("ready", flush=True))
    root.mainloop()
else:
    from PySide6.QtCore import QCoreApplication, QTimer

    application = QCoreApplication([])
    QTimer.singleShot(0, lambda: print("ready", flush=True))
    application.exec()
