from laughline.cli.main import main

main()
