rondo.pools.mail.core-size: 1
