from rpstudio.cli import main

main(prog_name="rpstudio")
