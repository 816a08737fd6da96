from vmq.cli.main import main

main()
