"""The data objects. Every source makes one, and every check of meaning is made on one."""
