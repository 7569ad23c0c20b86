from topoi.cli.main import main

main()
