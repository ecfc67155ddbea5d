from nsp_server.cli.main import main

main()
