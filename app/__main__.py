"""`python -m prostate_cad.app -i INPUT -o OUTPUT`, or `python app`: how MONAI Deploy starts it."""

from prostate_cad.app.cli import main

if __name__ == "__main__":
    main(default_command="run")
