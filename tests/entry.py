"""What AppTest runs. Given app.py itself, it would draw nothing and raise nothing."""

import app

app.main()
