from twinarc.cli import main

main()
