from robotrial.cli import main

main()
