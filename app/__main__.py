"""`python -m prostate_cad.app -i INPUT -o OUTPUT`, or `python app`: how MONAI Deploy starts it."""

# By its installed name, since `python app` runs this file outside its package.
from prostate_cad.app.cli import main  # pyright: ignore[reportMissingImports]

if __name__ == "__main__":
    main(default_command="run")
