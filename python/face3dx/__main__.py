from face3dx.cli import main

main()
