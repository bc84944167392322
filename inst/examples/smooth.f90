! The Fortran half of the demo: a moving average.
subroutine smooth(rough, smoothed, count)
  implicit none
  integer, intent(in) :: count
  double precision, intent(in) :: rough(count)
  double precision, intent(out) :: smoothed(count)
  integer :: i, first, last

  do i = 1, count
    first = max(1, i - 100)
    last = min(count, i + 100)
    smoothed(i) = sum(rough(first:last)) / (last - first + 1)
  end do
end subroutine
